from glob import glob

from setuptools import find_packages, setup

setup(
    name="bas_bringup",
    version="0.1.0",
    packages=find_packages(),
    package_data={"bas_bringup": ["*.rviz", "*.xml", "models/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bas_bringup"]),
        ("share/bas_bringup", ["package.xml"]),
        ("share/bas_bringup/launch", glob("launch/*.launch.py")),
    ],
    entry_points={"console_scripts": ["container = bas_bringup.container:main"]},
)
