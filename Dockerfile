ARG BASE=debian:bookworm-slim

FROM ${BASE} AS runtime
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3 tini \
    && rm -rf /var/lib/apt/lists/*

FROM runtime AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates gcc libc6-dev python3-dev python3-venv
COPY . /src
# The image may run on another processor than the one that builds it.
ENV ZEITNOT_BUILDS=all
RUN python3 -m venv /opt/zeitnot \
    && /opt/zeitnot/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && /opt/zeitnot/bin/pip uninstall --yes pip setuptools

FROM runtime
RUN useradd --uid 10001 --no-create-home --home-dir /data zeitnot \
    && install --directory --owner zeitnot --group zeitnot /data
COPY --from=build /opt/zeitnot /opt/zeitnot
ENV PATH=/opt/zeitnot/bin:$PATH \
    XDG_DATA_HOME=/data \
    ZEITNOT_WEB_PORT=8724
USER 10001:10001
# A config.yml that is mounted here is read.
WORKDIR /etc/zeitnot
VOLUME /data
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s --retries=3 \
    CMD ["python", "-m", "bot.web.probe"]
# Process 1 ignores a signal until it has a handler, which Python sets only after its imports.
ENTRYPOINT ["tini", "--", "zeitnot"]
CMD ["run"]
