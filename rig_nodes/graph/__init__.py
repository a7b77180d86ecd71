"""The stages as ROS 2 nodes. The only importer of rclpy."""
