<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery-bundles</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>opal-linux</artifactId>
  <description>The binding to libc: processes, descriptors and the event loop</description>
  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>opal-base</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
  </dependencies>
</project>
