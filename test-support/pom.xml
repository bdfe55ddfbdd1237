<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>test-support</artifactId>
  <description>What the unit tests of several bundles share</description>
  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>mca-selector</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orte-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
