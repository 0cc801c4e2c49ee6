from setuptools import find_packages, setup

setup(
    name="bas_sim",
    version="0.1.0",
    packages=find_packages(),
    package_data={"bas_sim": ["scenes/*.yaml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bas_sim"]),
        ("share/bas_sim", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["sim_go1 = bas_sim.node:main"]},
)
