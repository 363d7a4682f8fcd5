"""Configs from the transforms of Elasticsearch and OpenSearch."""
