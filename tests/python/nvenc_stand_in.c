// It stands in for NVIDIA's driver below FFmpeg's NVENC, as both libcuda and libnvidia-encode. Its
// card has what CARD_HAS names, and allows CARD_SESSIONS encoders at once. Every frame is encoded
// as the H.264 picture in the file "picture.h264", and each encoder adds a line to "encoders.txt".

#include <ffnvcodec/nvEncodeAPI.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { max_picture_bytes = 512 };

typedef struct {
  char bytes[max_picture_bytes];
  uint32_t size;
  uint64_t time;
} Packet;

static atomic_int sessions;

int succeed(void) { return 0; }

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuCtxCreate_v2(void** context, unsigned flags, int device) {
  *context = &sessions;
  return 0;
}

int cuDeviceComputeCapability(int* major, int* minor, int device) {
  *major = 7;
  *minor = 5;
  return 0;
}

static uint32_t read_picture(void* bytes) {
  FILE* const file = fopen("picture.h264", "rb");
  const size_t size = fread(bytes, 1, max_picture_bytes, file);
  fclose(file);
  return size;
}

static NVENCSTATUS open_session(NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS* request, void** session) {
  *session = request;
  if (++sessions <= atoi(getenv("CARD_SESSIONS"))) return NV_ENC_SUCCESS;
  --sessions;
  *session = NULL;
  return NV_ENC_ERR_OUT_OF_MEMORY;
}

static NVENCSTATUS close_session(void* session) {
  if (session != NULL) --sessions;
  return NV_ENC_SUCCESS;
}

static NVENCSTATUS count_codecs(void* session, uint32_t* count) {
  *count = 1;
  return NV_ENC_SUCCESS;
}

static NVENCSTATUS list_codecs(void* session, GUID* codecs, uint32_t room, uint32_t* count) {
  *codecs = NV_ENC_CODEC_H264_GUID;
  return count_codecs(session, count);
}

static NVENCSTATUS tell_ability(void* session, GUID codec, NV_ENC_CAPS_PARAM* asked, int* value) {
  const char* const has = getenv("CARD_HAS");
  switch (asked->capsToQuery) {
    case NV_ENC_CAPS_SUPPORT_FIELD_ENCODING: *value = strstr(has, "fields") != NULL; break;
    case NV_ENC_CAPS_SUPPORT_10BIT_ENCODE: *value = strstr(has, "deep") != NULL; break;
    case NV_ENC_CAPS_WIDTH_MAX:
    case NV_ENC_CAPS_HEIGHT_MAX: *value = 4096; break;
    default: *value = 0;
  }
  return NV_ENC_SUCCESS;
}

static NVENCSTATUS start(void* session, NV_ENC_INITIALIZE_PARAMS* settings) {
  const int mode = settings->encodeConfig->frameFieldMode;
  FILE* const log = fopen("encoders.txt", "a");
  fputs(mode == NV_ENC_PARAMS_FRAME_FIELD_MODE_FIELD ? "fields\n" : "frames\n", log);
  fclose(log);
  return NV_ENC_SUCCESS;
}

static NVENCSTATUS make_packet(void* session, NV_ENC_CREATE_BITSTREAM_BUFFER* request) {
  Packet* const packet = malloc(sizeof(Packet));
  packet->size = read_picture(packet->bytes);
  request->bitstreamBuffer = packet;
  return NV_ENC_SUCCESS;
}

static NVENCSTATUS give_header(void* session, NV_ENC_SEQUENCE_PARAM_PAYLOAD* request) {
  *request->outSPSPPSPayloadSize = read_picture(request->spsppsBuffer);
  return NV_ENC_SUCCESS;
}

static NVENCSTATUS lend_frame(void* session, NV_ENC_LOCK_INPUT_BUFFER* request) {
  static char ignored[1 << 20];
  request->bufferDataPtr = ignored;
  request->pitch = 1024;
  return NV_ENC_SUCCESS;
}

static NVENCSTATUS encode(void* session, NV_ENC_PIC_PARAMS* frame) {
  if (frame->outputBitstream != NULL)
    ((Packet*)frame->outputBitstream)->time = frame->inputTimeStamp;
  return NV_ENC_SUCCESS;
}

static NVENCSTATUS lend_packet(void* session, NV_ENC_LOCK_BITSTREAM* request) {
  Packet* const packet = request->outputBitstream;
  request->bitstreamBufferPtr = packet->bytes;
  request->bitstreamSizeInBytes = packet->size;
  request->outputTimeStamp = packet->time;
  request->pictureType = NV_ENC_PIC_TYPE_IDR;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(uint32_t* version) {
  *version = UINT16_MAX;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST* calls) {
  for (void** call = (void**)&calls->nvEncOpenEncodeSession; call < calls->reserved2; ++call)
    *call = succeed;
  calls->nvEncOpenEncodeSessionEx = open_session;
  calls->nvEncDestroyEncoder = close_session;
  calls->nvEncGetEncodeGUIDCount = count_codecs;
  calls->nvEncGetEncodeGUIDs = list_codecs;
  calls->nvEncGetEncodeCaps = tell_ability;
  calls->nvEncInitializeEncoder = start;
  calls->nvEncCreateBitstreamBuffer = make_packet;
  calls->nvEncGetSequenceParams = give_header;
  calls->nvEncLockInputBuffer = lend_frame;
  calls->nvEncEncodePicture = encode;
  calls->nvEncLockBitstream = lend_packet;
  return NV_ENC_SUCCESS;
}
