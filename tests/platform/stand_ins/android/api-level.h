/* Stands in for the Android NDK's header. The test defines the function. */
int android_get_device_api_level(void);
