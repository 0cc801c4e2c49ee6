"""Depth by MuJoCo's own renderer, as a check on our ray casting. It needs OpenGL."""

import mujoco
import numpy as np

from bas_core import frames
from bas_core.arrays import Floats, Ints
from bas_core.camera import Camera
from bas_core.errors import BadInputError
from bas_sim.solids import CENTRE, CYLINDER, HALF, NOTHING, QUAT, SHAPE

_GEOMS = (mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER, mujoco.mjtGeom.mjGEOM_ELLIPSOID)
_NEAR, _FAR = 0.03, 60.0  # m
_OPTICAL_TO_OPENGL = np.array([0.0, 1.0, 0.0, 0.0])


def staged(solids: Floats) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    for row in solids:
        half = row[HALF][[0, 2, 1]] if row[SHAPE] == CYLINDER else row[HALF]
        half = np.minimum(half, _FAR)  # or the floor's depth is coarse
        spec.worldbody.add_geom(type=_GEOMS[int(row[SHAPE])], size=half, pos=row[CENTRE], quat=row[QUAT])
    return spec


def render(solids: Floats, camera: Camera, position: Floats, quat: Floats) -> tuple[Floats, Ints]:
    """As `Stage.render`."""
    spec, size = staged(solids), np.array([camera.width, camera.height])
    spec.visual.global_.offwidth, spec.visual.global_.offheight = size
    spec.visual.quality.offsamples, spec.visual.quality.numslices, spec.visual.quality.numquads = 0, 48, 1
    spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1.0, _NEAR, _FAR
    spec.worldbody.add_camera(
        pos=position + frames.to_world(quat, np.array(camera.mount.position)),
        quat=frames.multiply(quat, frames.multiply(camera.mount.optical_quat, _OPTICAL_TO_OPENGL)),
        resolution=size,
        sensor_size=size * 1e-5,
        focal_pixel=(camera.fx, camera.fy),
        principal_pixel=(size - 1) / 2 - (camera.cx, camera.cy),
    )
    data = mujoco.MjData(model := spec.compile())
    mujoco.mj_forward(model, data)
    try:
        renderer = mujoco.Renderer(model, camera.height, camera.width)
    except (mujoco.FatalError, AttributeError) as error:
        raise BadInputError("MuJoCo's renderer needs OpenGL; install libosmesa6 and set MUJOCO_GL=osmesa") from error
    with renderer:
        renderer.update_scene(data, 0)
        renderer.enable_depth_rendering()
        depth = renderer.render().copy()
        renderer.enable_segmentation_rendering()
        renderer.update_scene(data, 0)
        which = renderer.render()[..., 0].astype(np.int32)
    return np.where(which < 0, NOTHING, depth).astype(np.float32), which
