# Build from the repository's root: docker build -f deploy/Dockerfile -t holdup:0.1.0 .
ARG NODE_IMAGE=node:24-slim

# Everything built here is JavaScript, so these two stages need no emulation when the target is another platform.
FROM --platform=$BUILDPLATFORM $NODE_IMAGE AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
# Without --ignore-scripts, `prepare` would try to build.
RUN npm ci --omit=dev --ignore-scripts

FROM --platform=$BUILDPLATFORM $NODE_IMAGE AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts
COPY tsconfig.json ./
COPY .ci/build.mjs .ci/
COPY src src
RUN npm run build && mkdir /links && ln -s /app/dist/cli/main.js /links/holdup

FROM $NODE_IMAGE
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY package.json ./
COPY examples examples
COPY docs/alerts.md docs/alerts.md
COPY --from=build /app/dist dist
COPY --from=build /links /usr/local/bin
ENV NODE_ENV=production HOLDUP_LISTEN=:9464
# A number, so that the kubelet can check runAsNonRoot.
USER 65532:65532
EXPOSE 9464
ENTRYPOINT ["holdup"]
CMD ["serve"]
