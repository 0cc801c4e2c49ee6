from setuptools import find_packages, setup

setup(
    name="bas_estimator",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bas_estimator"]),
        ("share/bas_estimator", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["estimator = bas_estimator.node:main"]},
)
