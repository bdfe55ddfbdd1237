<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery-bundles</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>queue-backfill</artifactId>
  <description>Lets later jobs use idle slots, if that delays no earlier one</description>
  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orte-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>test-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
