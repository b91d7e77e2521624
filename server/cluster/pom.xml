<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.waypost</groupId>
    <artifactId>waypost-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>waypost-cluster</artifactId>
  <description>Makes several nodes one broker, by Raft</description>

  <dependencies>
    <dependency>
      <groupId>dev.waypost</groupId>
      <artifactId>waypost-broker</artifactId>
    </dependency>
    <!-- It brings a relocated Netty, which the cluster's own sockets use too. -->
    <dependency>
      <groupId>org.apache.ratis</groupId>
      <artifactId>ratis-server</artifactId>
      <version>3.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.ratis</groupId>
      <artifactId>ratis-metrics-default</artifactId>
      <version>3.3.0</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.waypost</groupId>
      <artifactId>waypost-http</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.waypost</groupId>
      <artifactId>waypost-store</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.waypost</groupId>
      <artifactId>waypost-engine</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.rabbitmq</groupId>
      <artifactId>amqp-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.waypost</groupId>
      <artifactId>waypost-http</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.microsoft.playwright</groupId>
      <artifactId>playwright</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>${test.jvm.options} -Djdk.net.hosts.file=target/hosts -Djava.security.properties=src/test/resources/names.security</argLine>
          <systemPropertyVariables>
            <!-- Tests read the log, and show it only when they fail. -->
            <org.slf4j.simpleLogger.log.dev.waypost>info</org.slf4j.simpleLogger.log.dev.waypost>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
