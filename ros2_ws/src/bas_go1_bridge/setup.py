from setuptools import find_packages, setup

setup(
    name="bas_go1_bridge",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bas_go1_bridge"]),
        ("share/bas_go1_bridge", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["go1_bridge = bas_go1_bridge.main:main"]},
)
