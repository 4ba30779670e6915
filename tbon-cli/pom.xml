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
    <lib>${project.build.directory}/lib</lib>
    <build.started>${maven.build.timestamp}</build.started>
    <maven.source.skip>true</maven.source.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <japicmp.skip>true</japicmp.skip>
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
      <groupId>com.fasterxml.jackson.jr</groupId>
      <artifactId>jackson-jr-objects</artifactId>
      <version>2.23.0</version>
    </dependency>
    <dependency>
      <groupId>io.tbon</groupId>
      <artifactId>testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- Silences the warning about sun.misc.Signal, which has no successor and no other way to be silenced. -->
            <arg>-XDignore.symbol.file</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <addClasspath>true</addClasspath>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <!-- What bin/tbon runs. It builds again when a source is newer than the file "built". -->
          <execution>
            <id>lib</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <delete dir="${lib}"/>
                <copy todir="${lib}" flatten="true" preservelastmodified="true">
                  <path refid="maven.runtime.classpath"/>
                </copy>
                <copy file="${project.build.directory}/${project.build.finalName}.jar" tofile="${lib}/tbon.jar" preservelastmodified="true"/>
                <unzip src="${net.java.dev.jna:jna:jar}" dest="${lib}">
                  <patternset includes="com/sun/jna/linux-x86-64/*,com/sun/jna/linux-aarch64/*"/>
                  <cutdirsmapper dirs="3"/>
                </unzip>
                <touch file="${lib}/built" datetime="${build.started}" pattern="${maven.build.timestamp.format}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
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
