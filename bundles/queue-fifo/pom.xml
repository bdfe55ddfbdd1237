<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery-bundles</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>queue-fifo</artifactId>
  <description>Starts jobs by priority, and then in order</description>
  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orte-api</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
