from setuptools import find_packages, setup

setup(
    name="bas_core",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bas_core"]),
        ("share/bas_core", ["package.xml"]),
    ],
)
