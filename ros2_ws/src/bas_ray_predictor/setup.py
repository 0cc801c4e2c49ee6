from setuptools import find_packages, setup

setup(
    name="bas_ray_predictor",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bas_ray_predictor"]),
        ("share/bas_ray_predictor", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["ray_predictor = bas_ray_predictor.node:main"]},
)
