#!/usr/bin/env bash
# Install the base package from aarch64 wheels alone, and run the English model under qemu: as packaged, and
# exported again as int8 and as float.
# Needs Debian 12 with qemu-user, and an environment with the train extra.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Debian's Python for arm64, unpacked here without touching the system.
mkdir -p lists/partial cache/archives/partial system
touch status
apt=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$work/lists"
     -o "Dir::State::Status=$work/status" -o "Dir::Cache=$work/cache" -o Debug::NoLocking=1 -o APT::Sandbox::User=root)
apt-get "${apt[@]}" update
apt-get "${apt[@]}" install --yes --download-only --no-install-recommends python3.11 libstdc++6
for package in cache/archives/*.deb; do dpkg -x "$package" system; done

# onnxruntime crashes on the host's x86 /proc/cpuinfo. qemu looks under this root first, so describe the emulated one.
mkdir -p system/proc
for core in $(seq 0 $(($(nproc --all) - 1))); do
    printf 'processor\t: %s\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n' "$core"
    printf 'CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd03\nCPU revision\t: 4\n\n'
done > system/proc/cpuinfo

python -m pip wheel --quiet --no-deps --wheel-dir wheels "$root"
python -m pip install --quiet --no-compile --target site --only-binary :all: --python-version 3.11 \
    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 wheels/*.whl
python -m kerasner export en --output float.onnx --quantize none
python -m kerasner export en --output int8.onnx

for model in en int8.onnx float.onnx; do
    PYTHONPATH=site qemu-aarch64 -cpu cortex-a53 -L "$work/system" system/usr/bin/python3.11 -X faulthandler \
        -m kerasner bench "$model" --sentences 30
done
