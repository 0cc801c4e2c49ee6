import mujoco
import numpy as np

from bas_bringup.urdf import urdf
from bas_core import go1


def feet(model, **angles):
    data = mujoco.MjData(model)
    for name, angle in angles.items():
        data.joint(name).qpos = angle
    mujoco.mj_kinematics(model, data)
    spheres = data.geom_xpos[model.geom_size[:, 0] == go1.FOOT_RADIUS]
    return {"FR"[int(x < -0.1)] + "RL"[int(y > 0)]: (x, y, z) for x, y, z in spheres}


def test_a_joint_of_the_urdf_moves_the_foot_that_its_name_says():
    model = mujoco.MjModel.from_xml_string(urdf())
    straight, bent = feet(model), feet(model, RL_calf_joint=0.5 * np.pi)
    np.testing.assert_allclose(straight["FR"], (0.1881, -0.12675, -0.426), atol=1e-6)
    np.testing.assert_allclose(bent.pop("RL"), (-0.1881 - 0.213, 0.12675, -0.213), atol=1e-6)
    assert len(bent) == 3 and bent.items() <= straight.items()
