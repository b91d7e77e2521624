<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.waypost</groupId>
    <artifactId>waypost-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>waypost-bom</artifactId>
  <packaging>pom</packaging>
  <description>The version of every Waypost artifact, and of nothing else</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-broker</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-http</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-cluster</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-junit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-bus</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <!-- Internal. They have no scope here: it would override the test scope of the artifact that brings them. -->
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-store</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-history</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.waypost</groupId>
        <artifactId>waypost-amqp</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- It is installed without its parent, whose versions of Netty and Jackson would override an application's. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.7.0</version>
        <executions>
          <execution>
            <phase>process-resources</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
            <configuration>
              <updatePomFile>true</updatePomFile>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <pomElements>
                <description>keep</description>
                <dependencyManagement>interpolate</dependencyManagement>
                <dependencies>remove</dependencies>
              </pomElements>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
