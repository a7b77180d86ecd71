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
    <!-- By default a writer asks its readers for a receipt with almost every message, which wakes
         two more threads each time. It asks by the clock instead. -->
    <data_writer profile_name="rig_nodes" is_default_profile="true">
      <qos>
        <disable_heartbeat_piggyback>true</disable_heartbeat_piggyback>
      </qos>
      <times>
        <heartbeat_period>
          <sec>0</sec>
          <nanosec>250000000</nanosec>
        </heartbeat_period>
        <nack_supression_duration>
          <sec>0</sec>
          <nanosec>200000000</nanosec>
        </nack_supression_duration>
      </times>
      <historyMemoryPolicy>PREALLOCATED_WITH_REALLOC</historyMemoryPolicy>
    </data_writer>
  </profiles>
</dds>
