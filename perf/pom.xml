<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tbon</groupId>
    <artifactId>tbon-parent</artifactId>
    <version>1.2.0</version>
  </parent>

  <artifactId>perf</artifactId>
  <description>Choosing a fanout: sweeps, pLogP, prediction, trace replay and reports.</description>

  <properties>
    <module.name>io.tbon.perf</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tbon</groupId>
      <artifactId>tbon-bootstrap</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.tbon</groupId>
      <artifactId>testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
      <version>3.6.1</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.jr</groupId>
      <artifactId>jackson-jr-objects</artifactId>
      <version>2.23.0</version>
    </dependency>
    <!-- The report's charts: MIT-licensed JavaScript that the browser runs, so writing one needs no display or font. -->
    <dependency>
      <groupId>org.webjars.npm</groupId>
      <artifactId>uplot</artifactId>
      <version>1.6.30</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
