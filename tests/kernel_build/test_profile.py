from setuptools import Extension
from setuptools.errors import LinkError

from kernel_build.profile import build_with_profile


def test_a_compiler_that_cannot_profile_gives_a_plain_build_and_says_so(tmp_path, caplog):
    built = []

    def build(module):
        if any("profile" in flag for flag in module.extra_link_args):
            raise LinkError("cannot find the profiling library")
        built.append(module.extra_compile_args)

    build_with_profile(Extension("v3", [], extra_compile_args=["-O3"]), tmp_path / "v3.so", build)
    assert built == [["-O3"]]
    assert "v3 is built without a profile: cannot find" in caplog.text
