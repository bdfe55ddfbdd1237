<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery</artifactId>
    <version>0.2.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>ring</artifactId>
  <description>An example: Java ranks connect in a ring, and elect a leader on each node</description>

  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>launcher</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
