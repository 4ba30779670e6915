<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tbon</groupId>
    <artifactId>tbon-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>tbon-cli</artifactId>
  <description>The tbon command and its distribution.</description>

  <properties>
    <module.name>io.tbon.cli</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tbon</groupId>
      <artifactId>perf</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>commons-cli</groupId>
      <artifactId>commons-cli</artifactId>
      <version>1.11.0</version>
    </dependency>
    <dependency>
      <groupId>io.tbon</groupId>
      <artifactId>testkit</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
