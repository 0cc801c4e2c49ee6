"""The presets of `camera:=`."""

# Each driver's depth images. Their camera_info lies beside them.
CAMERAS = {
    "generic": "depth/image",
    "zed": "/zed/zed_node/depth/depth_registered",
    "realsense": "/camera/camera/depth/image_rect_raw",
}


def camera_topics(camera: str, depth: str | None = None, info: str | None = None) -> dict[str, str]:
    """Remappings. `depth` and `info` replace the preset's topics."""
    depth = depth or CAMERAS[camera]
    return {"depth/image": depth, "depth/camera_info": info or "".join([*depth.rpartition("/")[:2], "camera_info"])}
