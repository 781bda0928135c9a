# One desktop for a laptop and for CI. The project is mounted, not copied:
#
#   docker build --tag vitest-cua .
#   docker run --rm --init --shm-size=1g --volume "$PWD:/project" --volume /project/node_modules \
#     vitest-cua sh -c 'npm ci && npx vitest run'
#
# docs/desktops.md has the rest. Add your app's own packages in a Dockerfile that starts FROM this image.
FROM node:26-bookworm-slim

# Groups of scripts/packages.txt. A project that only uses vitest-cua needs no more than `users`.
ARG PACKAGE_GROUPS="users demo examples tests"

COPY scripts/packages.txt /tmp/packages.txt
RUN apt-get update \
  && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates \
    $(for group in $PACKAGE_GROUPS; do sed -n "s/^$group  *//p" /tmp/packages.txt; done | tr -d '?') \
  && rm -rf /var/lib/apt/lists/* /tmp/packages.txt \
  && install -d -m 1777 /tmp/.X11-unix \
  && install -d -o node -g node /project \
  && install -d -m 1777 /project/node_modules

# Apps may run without bubblewrap here, since the container is the sandbox.
ENV VITEST_CUA_CONTAINER=1
USER node
WORKDIR /project
CMD ["npx", "vitest", "run"]
