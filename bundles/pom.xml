<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.orrery</groupId>
    <artifactId>orrery</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>orrery-bundles</artifactId>
  <packaging>pom</packaging>

  <modules>
    <module>opal-base</module>
    <module>mca-selector</module>
    <module>opal-linux</module>
    <module>opal-pmi</module>
    <module>orte-api</module>
    <module>orte-protocol</module>
    <module>orte-head</module>
    <module>orte-node</module>
    <module>orte-cli</module>
    <module>orte-dvm</module>
    <module>wireup-pmi</module>
    <module>wireup-pmix</module>
    <module>hwloc</module>
    <module>orte-placement</module>
    <module>ras-slurm</module>
    <module>ras-pbs</module>
    <module>ras-lsf</module>
    <module>ras-sge</module>
    <module>queue-fifo</module>
    <module>queue-backfill</module>
    <module>orte-link</module>
    <module>grpcomm-direct</module>
    <module>grpcomm-rcd</module>
    <module>grpcomm-brks</module>
    <module>plm-rsh</module>
    <module>plm-slurm</module>
    <module>plm-alps</module>
    <module>plm-pals</module>
    <module>plm-pbs</module>
    <module>plm-lsf</module>
    <module>plm-sge</module>
    <module>opal-rank</module>
    <module>wireup-native</module>
    <module>wireup-pals</module>
    <module>pmix-native</module>
    <module>pmix-simple</module>
    <module>pmix-s1</module>
    <module>pmix-s2</module>
    <module>pmix-ext</module>
    <module>pmix-cray</module>
    <module>pmix-cnos</module>
    <module>wireup-fault</module>
    <module>pmix-fault</module>
    <module>gogo</module>
  </modules>

  <properties>
    <!-- The module lint runs Error Prone on all bundles at once. In place of that plugin, javac gets an option that it has anyway. -->
    <lint.main>-Werror</lint.main>
    <lint.tests>-Werror</lint.tests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>osgi.core</artifactId>
      <version>8.0.0</version>
      <scope>provided</scope>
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
            # The resolver need not wire java.*, and a cold start is faster for it.
            -noimportjava: true
            -noextraheaders: true
            Implementation-Version: ${project.version}
            -removeheaders: Private-Package
            Import-Package: !org.jspecify.*, *
          ]]></bnd>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>bnd-process</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestFile>${project.build.outputDirectory}/META-INF/MANIFEST.MF</manifestFile>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
