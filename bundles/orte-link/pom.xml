<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery-bundles</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>orte-link</artifactId>
  <description>Authenticated and encrypted links between daemons, along the routing tree</description>
  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orte-protocol</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
  </dependencies>
</project>
