<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery-bundles</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>opal-base</artifactId>
  <description>Contracts and values: components, variables, problems, bytes</description>
</project>
