"""rosbag2 files, with no rclpy."""
