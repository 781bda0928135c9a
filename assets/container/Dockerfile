# The desktop that records and replays this project's tests, on a laptop and in CI. The project is mounted at
# /project. From the project's directory:
#
#   Replay:  node .devcontainer/vitest-cua/run.mjs run
#   Record:  node .devcontainer/vitest-cua/run.mjs run --record
#   Watch:   node .devcontainer/vitest-cua/run.mjs run --live
FROM node:26-bookworm-slim

# Replace mousepad, which the first test launches, with the Debian packages that your app needs.
RUN apt-get update \
  && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    ca-certificates git \
    xvfb openbox bubblewrap dbus-daemon util-linux xkb-data libfaketime \
    adwaita-icon-theme librsvg2-common fonts-noto-color-emoji fonts-wqy-microhei \
    mousepad \
  && rm -rf /var/lib/apt/lists/*

# The user `node` takes the host user's IDs, so that the host user owns the files that a run writes.
# `docker run --user` is not enough: dbus-daemon needs an entry in /etc/passwd.
ARG USER_ID=1000
ARG GROUP_ID=1000
RUN groupmod --non-unique --gid "$GROUP_ID" node \
  && usermod --non-unique --uid "$USER_ID" --gid "$GROUP_ID" node \
  && install -d -o node -g node /project /home/node/.cache \
  && install -d -m 1777 /tmp/.X11-unix /project/node_modules

# Apps may run without bubblewrap, since the container is the sandbox.
ENV VITEST_CUA_CONTAINER=1
ENV npm_config_cache=/home/node/.cache/npm
USER node
WORKDIR /project
