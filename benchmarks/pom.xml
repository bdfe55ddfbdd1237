<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>benchmarks</artifactId>
  <description>The Java programs that benchmarks/run starts</description>
  <dependencies>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>launcher</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>orte-link</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>grpcomm-direct</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>grpcomm-brks</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.orrery</groupId>
      <artifactId>grpcomm-rcd</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
