// The commands that have one output: conversion, info, dump, diff and perf_to_profile.
#pragma once

#include "verdict.h"

void pc_cli_run_job(struct pc_cli_verdict *verdict);
