<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.waypost</groupId>
    <artifactId>waypost-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>waypost-engine</artifactId>
  <description>Internal to waypost-broker. Topology, routing, queues and dispatch</description>

  <properties>
    <!-- Other modules wait for these tests, so they share two JVMs. -->
    <test.jvms>2</test.jvms>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.waypost</groupId>
      <artifactId>waypost-store</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.waypost</groupId>
      <artifactId>waypost-store</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jruby.joni</groupId>
      <artifactId>joni</artifactId>
    </dependency>
    <dependency>
      <groupId>org.roaringbitmap</groupId>
      <artifactId>RoaringBitmap</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Shares the harness and the simulations with the tests of other modules. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Maven resolves the jar even when tests are skipped, so it has to exist, if empty. -->
              <skip>false</skip>
              <includes>
                <include>dev/waypost/engine/harness/*</include>
                <include>dev/waypost/engine/lockstep/*</include>
                <include>dev/waypost/engine/simulation/*</include>
                <include>dev/waypost/engine/ComparableState*</include>
              </includes>
              <excludes>
                <exclude>**/*Test.class</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
