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
<dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-maven-plugin</artifactId>
        <configuration>
          <bnd><![CDATA[
            Bundle-SymbolicName: io.orrery.${project.artifactId}
            # A rank reads and writes no JSON, so its host need not have Jackson.
            Import-Package: !org.jspecify.*, com.fasterxml.jackson.*;resolution:=optional, *
          ]]></bnd>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
