<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.oarlock</groupId>
    <artifactId>oarlock</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>sql</artifactId>
  <description>One set of migrations for H2 and MariaDB</description>

  <build>
    <resources>
      <resource>
        <directory>migrations</directory>
        <targetPath>dev/oarlock/migrations</targetPath>
      </resource>
    </resources>
  </build>
</project>
