"""The extension target: custom ops that an installed Paddle builds and loads."""
