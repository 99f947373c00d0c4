<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.oarlock</groupId>
    <artifactId>oarlock</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>policies</artifactId>
  <description>The scheduling policies that ship with Oarlock</description>

  <dependencies>
    <dependency>
      <groupId>dev.oarlock</groupId>
      <artifactId>oar-core</artifactId>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
    </dependency>
  </dependencies>
</project>
