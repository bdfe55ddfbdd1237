<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="orrery-${project.version}">
  <feature name="orrery-kernel" version="${project.version}" install="manual" description="The selector, and what both sides need">
    <feature>scr</feature>
    <bundle dependency="true">mvn:net.java.dev.jna/jna/${jna.version}</bundle>
    <bundle dependency="true">mvn:org.apache.commons/commons-configuration2/${commons.configuration.version}</bundle>
    <bundle dependency="true">mvn:org.apache.commons/commons-lang3/${commons.lang.version}</bundle>
    <bundle dependency="true">mvn:org.apache.commons/commons-text/${commons.text.version}</bundle>
    <bundle dependency="true">mvn:commons-io/commons-io/${commons.io.version}</bundle>
    <bundle dependency="true">mvn:com.fasterxml.jackson.core/jackson-core/${jackson.version}</bundle>
    <bundle>mvn:io.orrery/opal-base/${project.version}</bundle>
    <bundle>mvn:io.orrery/opal-linux/${project.version}</bundle>
    <bundle>mvn:io.orrery/opal-pmi/${project.version}</bundle>
    <bundle>mvn:io.orrery/mca-selector/${project.version}</bundle>
    <bundle>mvn:io.orrery/hwloc/${project.version}</bundle>
  </feature>
  <feature name="orrery" version="${project.version}" install="auto" description="Runs jobs, on this machine and through ssh">
    <feature version="${project.version}">orrery-kernel</feature>
    <bundle dependency="true">mvn:com.google.protobuf/protobuf-javalite/${protobuf.version}</bundle>
    <bundle>mvn:io.orrery/orte-api/${project.version}</bundle>
    <bundle>mvn:io.orrery/orte-protocol/${project.version}</bundle>
    <bundle>mvn:io.orrery/orte-placement/${project.version}</bundle>
    <bundle>mvn:io.orrery/orte-head/${project.version}</bundle>
    <bundle>mvn:io.orrery/orte-node/${project.version}</bundle>
    <bundle>mvn:io.orrery/orte-link/${project.version}</bundle>
    <bundle>mvn:io.orrery/opal-rank/${project.version}</bundle>
    <bundle>mvn:io.orrery/orte-cli/${project.version}</bundle>
    <bundle>mvn:io.orrery/orte-dvm/${project.version}</bundle>
    <bundle>mvn:io.orrery/wireup-pmi/${project.version}</bundle>
    <bundle>mvn:io.orrery/wireup-pmix/${project.version}</bundle>
    <bundle>mvn:io.orrery/wireup-native/${project.version}</bundle>
    <bundle>mvn:io.orrery/wireup-pals/${project.version}</bundle>
    <bundle>mvn:io.orrery/grpcomm-direct/${project.version}</bundle>
    <bundle>mvn:io.orrery/grpcomm-rcd/${project.version}</bundle>
    <bundle>mvn:io.orrery/grpcomm-brks/${project.version}</bundle>
    <bundle>mvn:io.orrery/plm-rsh/${project.version}</bundle>
    <bundle>mvn:io.orrery/queue-fifo/${project.version}</bundle>
    <bundle>mvn:io.orrery/queue-backfill/${project.version}</bundle>
    <bundle>mvn:io.orrery/gogo/${project.version}</bundle>
  </feature>
  <feature name="orrery-slurm" version="${project.version}" install="manual" description="Takes nodes from Slurm, and starts daemons with srun">
    <feature version="${project.version}">orrery</feature>
    <bundle>mvn:io.orrery/ras-slurm/${project.version}</bundle>
    <bundle>mvn:io.orrery/plm-slurm/${project.version}</bundle>
  </feature>
  <feature name="orrery-cray" version="${project.version}" install="manual" description="Takes nodes from PBS, and starts daemons with aprun or PALS">
    <feature version="${project.version}">orrery</feature>
    <bundle>mvn:io.orrery/ras-pbs/${project.version}</bundle>
    <bundle>mvn:io.orrery/plm-alps/${project.version}</bundle>
    <bundle>mvn:io.orrery/plm-pals/${project.version}</bundle>
  </feature>
  <feature name="orrery-batch" version="${project.version}" install="manual" description="Takes nodes from PBS, LSF or Grid Engine, and starts daemons through them">
    <feature version="${project.version}">orrery</feature>
    <bundle>mvn:io.orrery/ras-pbs/${project.version}</bundle>
    <bundle>mvn:io.orrery/ras-lsf/${project.version}</bundle>
    <bundle>mvn:io.orrery/ras-sge/${project.version}</bundle>
    <bundle>mvn:io.orrery/plm-pbs/${project.version}</bundle>
    <bundle>mvn:io.orrery/plm-lsf/${project.version}</bundle>
    <bundle>mvn:io.orrery/plm-sge/${project.version}</bundle>
  </feature>
  <feature name="orrery-rank" version="${project.version}" install="manual" description="Makes the container a rank, under any launcher">
    <feature version="${project.version}">orrery-kernel</feature>
    <bundle>mvn:io.orrery/opal-rank/${project.version}</bundle>
    <bundle>mvn:io.orrery/pmix-native/${project.version}</bundle>
    <bundle>mvn:io.orrery/pmix-simple/${project.version}</bundle>
    <bundle>mvn:io.orrery/pmix-ext/${project.version}</bundle>
    <bundle>mvn:io.orrery/pmix-s1/${project.version}</bundle>
    <bundle>mvn:io.orrery/pmix-s2/${project.version}</bundle>
    <bundle>mvn:io.orrery/pmix-cray/${project.version}</bundle>
    <bundle>mvn:io.orrery/pmix-cnos/${project.version}</bundle>
  </feature>
</features>
