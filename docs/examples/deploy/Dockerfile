# From the root of the checkout:
#   docker build -f docs/examples/deploy/Dockerfile -t factfold .
FROM python:3.12-slim

WORKDIR /src
COPY pyproject.toml README.md ./
COPY pipelines pipelines
COPY sql sql
COPY data data
RUN pip install --no-cache-dir ".[s3,serve]" && rm -rf /src/*

RUN useradd --uid 1000 --create-home factfold
COPY docs/examples/deploy/factfold.yaml /etc/factfold/factfold.yaml
USER 1000
WORKDIR /home/factfold
ENTRYPOINT ["factfold"]
