FROM python:3.12-slim AS build
COPY . /source
# The CPU build of torch is a tenth of the size. For a GPU, pass TORCH_BACKEND=cu128 or the like.
ARG TORCH_BACKEND=cpu
RUN pip install --no-cache-dir uv \
    && uv venv /opt/pivots \
    && uv pip install --no-cache --compile-bytecode --python /opt/pivots --torch-backend "$TORCH_BACKEND" /source

FROM python:3.12-slim
COPY --from=build /opt/pivots /opt/pivots
# Writable by any user, so that `--user` can give the output files to the caller.
RUN useradd --uid 1000 pivots && install -d -m 1777 /cache /data
ENV PATH=/opt/pivots/bin:$PATH PIVOTS_CACHE=/cache/pivots HF_HOME=/cache/models NUMBA_CACHE_DIR=/cache/numba
USER pivots
WORKDIR /data
ENTRYPOINT ["pivots"]
