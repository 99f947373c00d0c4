<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.oarlock</groupId>
    <artifactId>oarlock</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>oar-node-agent</artifactId>
  <description>Discovers hardware, launches and confines jobs</description>

  <dependencies>
    <dependency>
      <groupId>dev.oarlock</groupId>
      <artifactId>oar-wire</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-codec</groupId>
      <artifactId>commons-codec</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>supervisor</id>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cc</executable>
              <workingDirectory>src/main/c</workingDirectory>
              <commandlineArgs>-O2 -Wall -Wextra -Werror -o ../../../target/oar-supervisor main.c run.c child.c guest.c terminal.c order.c confine.c owner.c plan.c port.c source.c cuda.c -ldl</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
