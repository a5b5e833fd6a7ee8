"""The release. Results from any other are made again, since its checks may differ."""

VERSION = "0.3.0"
