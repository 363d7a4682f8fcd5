FROM python:3.13-slim
COPY pyproject.toml README.md /src/
COPY transformd /src/transformd
COPY migrations /src/migrations
RUN pip install --no-cache-dir /src
# A number, so that Kubernetes can tell that it is not root.
USER 65534
ENV TRANSFORMD_LISTEN=0.0.0.0:9280
EXPOSE 9280
HEALTHCHECK CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['TRANSFORMD_LISTEN'].rpartition(':')[2])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["transformd"]
CMD ["run", "/etc/transformd/transforms"]
