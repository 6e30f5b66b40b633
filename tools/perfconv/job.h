// The commands that have one output: conversion, info, dump, diff and perf_to_profile.
#pragma once

#include "results.h"

/** Leaves the output in `results`, where a file still waits for its name. */
void pc_cli_run_job(struct pc_cli_results *results);
