<configuration>
  <!-- Handlers fail on purpose here. -->
  <root level="off"/>
</configuration>
