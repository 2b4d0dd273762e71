"""For tools that expect an OpenMMLab project to have this file. The metadata is in pyproject.toml."""

from setuptools import setup

setup()
