"""Walks a rig forward, waving. The rig is launched with source:=topics."""

import math

import rclpy
from geometry_msgs.msg import Point, Pose, PoseStamped
from sensor_msgs.msg import Joy

rclpy.init()
node = rclpy.create_node("driver")
devices = ("head", "left_hand", "right_hand")
poses = [node.create_publisher(PoseStamped, f"input/{device}", 1) for device in devices]
stick = node.create_publisher(Joy, "input/left_controls", 1)


def send() -> None:
    now = node.get_clock().now()
    wave_m = 0.15 * math.sin(3.0 * now.nanoseconds / 1e9)
    points = [(0.0, 0.0, 1.64), (0.3, 0.25, 1.1), (0.35, -0.25, 1.4 + wave_m)]
    for publisher, (x, y, z) in zip(poses, points, strict=True):
        message = PoseStamped(pose=Pose(position=Point(x=x, y=y, z=z)))
        message.header.stamp, message.header.frame_id = now.to_msg(), "room"
        publisher.publish(message)
    stick.publish(Joy(axes=[0.0, 0.4, 0.0, 0.0]))  # stick x, stick y, grip, trigger


node.create_timer(1 / 60, send)
rclpy.spin(node)
