FROM python:3.11-slim-bookworm AS build

WORKDIR /src
RUN python -m venv /opt/ap-explorer
# The dependencies come first, so that a change to the code reuses their layer.
COPY requirements.txt constraints.txt ./
RUN /opt/ap-explorer/bin/pip install --no-cache-dir --constraint constraints.txt --requirement requirements.txt
COPY . .
RUN /opt/ap-explorer/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm

RUN useradd --uid 10001 --create-home explorer && install --directory --owner explorer /data
COPY --from=build /opt/ap-explorer /opt/ap-explorer

ENV PATH=/opt/ap-explorer/bin:$PATH \
    AP_EXPLORER_STORE_URL=sqlite:////data/shares.sqlite

USER 10001
WORKDIR /home/explorer
VOLUME /data
EXPOSE 8501

# http.client uses no proxy, whatever the environment sets.
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["python", "-c", "\
import http.client, os, posixpath, sys; \
server = http.client.HTTPConnection('127.0.0.1', 8501, timeout=5); \
server.request('GET', posixpath.join('/', os.getenv('STREAMLIT_SERVER_BASE_URL_PATH', ''), '_stcore/health')); \
sys.exit(server.getresponse().status != 200)"]

CMD ["ap-explorer", "app", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
