from setuptools import find_packages, setup

setup(
    name="bas_controller",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bas_controller"]),
        ("share/bas_controller", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "shield = bas_controller.shield_node:main",
            "controller = bas_controller.controller_node:main",
        ]
    },
)
