<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-dynascope-scene">
    <comment>Dynascope scene</comment>
    <sub-class-of type="text/plain"/>
    <icon name="dynascope"/>
    <glob pattern="*.dynascope.toml"/>
    <magic>
      <match type="string" offset="0" value="format = 1\nsimulation = "/>
    </magic>
  </mime-type>
</mime-info>
