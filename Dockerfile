FROM debian:trixie-slim

# PoCL depends on all of Clang and git on Perl. dpkg skips the parts that neither of them loads.
RUN printf 'path-exclude=%s\n' \
        '/usr/include/*' \
        '/usr/lib/*/lib*san.a' \
        '/usr/lib/*/lib*san.so*' \
        '/usr/lib/*/libc.a' \
        '/usr/lib/*/libclang-[0-9]*.so.*' \
        '/usr/lib/*/libm-*.a' \
        '/usr/lib/*/libmvec.a' \
        '/usr/lib/*/libstdc++*.a' \
        > /etc/dpkg/dpkg.cfg.d/kernelwatch \
    && apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates git ocl-icd-libopencl1 pocl-opencl-icd python3 python3-venv \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /var/cache/debconf/*-old \
        /usr/lib/*/libperl.so* /usr/lib/*/perl /usr/share/perl

# Of Plotly only the script is used. Of NVIDIA's wheels, no program stays: only libraries and headers,
# which its licence lets an application pass on. Only the x86-64 wheel of NVRTC has the .alt libraries.
ENV PATH=/opt/venv/bin:$PATH
COPY requirements/runtime.txt /opt/kernelwatch/
RUN python3 -m venv /opt/venv \
    && pip install --no-cache-dir --require-hashes --only-binary :all: -r /opt/kernelwatch/runtime.txt \
    && find /opt/venv/lib/*/site-packages/numpy /opt/venv/lib/*/site-packages/scipy \
        -name tests -prune -exec rm -r {} + \
    && cd /opt/venv/lib/*/site-packages \
    && rm -r nvidia/cu13/nvvm/bin nvidia/cu13/lib/*.a \
    && rm -f nvidia/cu13/lib/*.alt.so.* \
    && find plotly -type f ! -name plotly.min.js -delete

# A path file rather than `pip install .`, which would fetch a build back end that no hash covers.
COPY LICENSE entrypoint.py /opt/kernelwatch/
COPY bench /opt/kernelwatch/bench
RUN echo /opt/kernelwatch > "$(echo /opt/venv/lib/*/site-packages)/kernelwatch.pth" \
    && printf '#!/opt/venv/bin/python -I\nfrom bench.cli import main\nmain()\n' > /opt/venv/bin/kernelwatch \
    && python -m compileall -q /opt/kernelwatch/bench \
    && chmod -R a+rX /opt/kernelwatch \
    && chmod a+x /opt/venv/bin/kernelwatch

LABEL org.opencontainers.image.title=Kernelwatch org.opencontainers.image.licenses="MIT AND LicenseRef-NVIDIA-CUDA-EULA"
ENV KERNELWATCH_CONTAINER=1 LANG=C.UTF-8
# No shell, which would drop INPUT_ names that hold a hyphen; -I keeps the workspace's modules out.
ENTRYPOINT ["/opt/venv/bin/python", "-I", "/opt/kernelwatch/entrypoint.py"]
