# docs/deployment.md shows how to configure and run the image.
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN ./run package

FROM debian:12-slim
# A fixed user number lets the volumes outlive the image.
# The password and key that installing makes must not be in a layer that others may pull.
RUN --mount=from=build,source=/src/build,target=/built \
    groupadd --system --gid 925 postern \
    && useradd --system --uid 925 --gid 925 -d /var/lib/postern -s /usr/sbin/nologin postern \
    && apt-get update \
    && apt-get install -y --no-install-recommends /built/postern_*.deb \
    && rm -r /etc/postern/* /var/lib/apt/lists/*
VOLUME /etc/postern /var/lib/postern
WORKDIR /etc/postern
USER postern
ENTRYPOINT ["postern"]
CMD ["serve"]
