@echo off
rem Runs the linters, the type checker and the tests. Arguments are passed to pytest.
"%~dp0launch.cmd" test %*
