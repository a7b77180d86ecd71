<?xml version="1.0" encoding="UTF-8"?>
<!-- ROS matches types by name and hash, so it needs no type lookup. Fast DDS 3.2's thread for that
     can crash a node when other participants come and go. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <participant profile_name="rig_nodes" is_default_profile="true">
      <rtps>
        <propertiesPolicy>
          <properties>
            <property>
              <name>fastdds.type_propagation</name>
              <value>disabled</value>
            </property>
          </properties>
        </propertiesPolicy>
      </rtps>
    </participant>
  </profiles>
</dds>
